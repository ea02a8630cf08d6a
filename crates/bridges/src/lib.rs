//! Serves kioku to other agents over MCP and to editors over ACP.
