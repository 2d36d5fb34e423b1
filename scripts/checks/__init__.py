"""The sections of `scripts/conformance`."""
