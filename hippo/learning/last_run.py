"""What this machine keeps of its own runs of `hippo learn`."""

from datetime import date, datetime, timedelta
from pathlib import Path

from pydantic import BaseModel

from hippo.files import write_atomically

FIRST_PAUSE_DAYS = 7
LONGEST_PAUSE_DAYS = 90


def today() -> date:
    return datetime.now().astimezone().date()


class RunRecord(BaseModel):
    at: datetime | None = None
    outcome: str = ""
    failed: bool = False
    daily_on: date | None = None
    agreed: set[tuple[str, str]] = set()
    """Whose transcripts the user let go to which agent's model."""
    quiet_until: date = date.min
    pause_days: int = FIRST_PAUSE_DAYS

    @classmethod
    def load(cls, home: Path) -> "RunRecord":
        try:
            return cls.model_validate_json((home / "learn.json").read_bytes())
        except (OSError, ValueError):
            return cls()

    def save(self, home: Path) -> None:
        write_atomically(home / "learn.json", self.model_dump_json())

    def ended(self, outcome: str, *, failed: bool) -> None:
        self.at, self.outcome, self.failed = datetime.now().astimezone(), outcome, failed

    def hush(self) -> None:
        """Say nothing of waiting sessions for a while, and for twice as long the next time."""
        self.quiet_until = today() + timedelta(days=self.pause_days)
        self.pause_days = min(2 * self.pause_days, LONGEST_PAUSE_DAYS)
