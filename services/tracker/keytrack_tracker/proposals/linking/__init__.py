"""Links a detector's boxes into tracks. docs/linking.md explains how."""
