"""The agents that Hippo serves, one folder each."""
