"""SigNoz: the read-backs through its query API, and a dashboard and alert rules for it."""
