//! The MCP server and the dashboard.
