"""Ratios against peers, each pair timed in the same run. See docs/performance.md."""
