"""The ways in for a browser, a program and an agent: the dashboard, the HTTP API and MCP."""
