"""Models on the Hugging Face hub: finding them by name, their cards, and uploading them."""
