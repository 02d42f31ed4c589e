"""What zsh, with its default options, does differently from bash.

Whatever loses bash's result sets `shells_differ`, so that the text is walked as bash too.
"""
