"""Three chained nodes under crashes, cut connections and a restarted broker."""
