from hippo.phrases.calendar import UnclearDateError
from hippo.phrases.due import read_schedule


def due_in(text, now):
    """Raises where unclear words leave no time."""
    schedule = read_schedule(text, now)
    if schedule.unclear and not schedule.due:
        raise UnclearDateError(schedule.unclear)
    return schedule.due
