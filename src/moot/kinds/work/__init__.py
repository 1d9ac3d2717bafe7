"""What agents produce: tool calls, code, SQL, shell commands and patches."""
