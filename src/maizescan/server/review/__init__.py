"""The labelling page: `maizescan review`. docs/review.md describes it."""
