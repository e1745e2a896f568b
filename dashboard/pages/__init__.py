"""One module a page. Each asks the store a question and draws the answer."""
