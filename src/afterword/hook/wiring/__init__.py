"""Put the hook into the hosts' settings files, and take it out again."""
