"""The loop, and all that a listener needs to import."""

from hippo.loop.events import (
    BeforeTool,
    Event,
    PostCompact,
    PreCompact,
    Prompt,
    SessionEnd,
    SessionStart,
    Stop,
    SubagentStart,
    SubagentStop,
    ToolStep,
    Utterance,
)
from hippo.loop.listener import Listener, Sensitivity, listener
from hippo.loop.mind import Mind
from hippo.loop.proposals import Proposal, Receipt, Silence, Thought, thoughts_on
from hippo.recall.cue import ToolCall

__all__ = [
    "BeforeTool",
    "Event",
    "Listener",
    "Mind",
    "PostCompact",
    "PreCompact",
    "Prompt",
    "Proposal",
    "Receipt",
    "Sensitivity",
    "SessionEnd",
    "SessionStart",
    "Silence",
    "Stop",
    "SubagentStart",
    "SubagentStop",
    "Thought",
    "ToolCall",
    "ToolStep",
    "Utterance",
    "listener",
    "thoughts_on",
]
