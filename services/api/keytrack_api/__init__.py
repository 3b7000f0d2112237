"""The gateway: authentication, validation, storage and live updates. It reads no pixels."""
