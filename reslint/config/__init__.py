"""From `.reslint.yaml`, and from flags with a syntax of their own, to settings."""
