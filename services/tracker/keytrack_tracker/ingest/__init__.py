"""From an uploaded file to segments: decode once, cut at shots, write proxies."""
