"""One file for each trace format. Each has a `read`, listed in `reading.FORMATS`."""
