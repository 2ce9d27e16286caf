"""The benchmarks. Each suite prints one Markdown table."""
