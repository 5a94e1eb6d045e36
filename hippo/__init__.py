"""Hippo: a prosthetic hippocampus for Claude Code."""

import os

# Both libraries report home by default, and read these as they are imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
