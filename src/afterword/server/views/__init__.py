"""What the dashboard, the insights and MCP read. The cost of each follows its window."""
