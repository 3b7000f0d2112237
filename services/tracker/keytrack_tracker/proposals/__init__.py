"""From a detector's boxes to proposed tracks. docs/proposals.md explains how."""
