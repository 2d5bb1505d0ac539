"""The ten reports that clients of the Agent Signals service ask for, under its column names."""
