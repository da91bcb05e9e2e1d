"""Reading what people say of themselves, in English and Chinese, with no model."""
