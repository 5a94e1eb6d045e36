"""Find the memories that bear on a cue, or none."""

from typing import TYPE_CHECKING, Any

from hippo.recall.cue import Cue, Match

if TYPE_CHECKING:
    from hippo.recall.engine import Recall

__all__ = ["Cue", "Match", "Recall"]


def __getattr__(name: str) -> Any:
    # The command line needs parts of this package, and should not wait for numpy and onnxruntime.
    if name != "Recall":
        raise AttributeError(name)
    from hippo.recall.engine import Recall

    return Recall
