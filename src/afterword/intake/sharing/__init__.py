"""Signals to and from the team, over the transports that the settings name."""
