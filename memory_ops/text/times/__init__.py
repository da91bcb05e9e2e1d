"""Times named in text, in English and Chinese, resolved by code."""
