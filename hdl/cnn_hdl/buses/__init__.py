"""The AXI ports: video in, video out, and registers."""
