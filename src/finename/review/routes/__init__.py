"""The routes behind the page. They are private to it, and may change in any release."""
