"""How a result that is one line of text shows in a notebook."""

import html


class ShownAsText:
    """Shows its `repr` in the page's own font. `mathjax_ignore` keeps "$x$" from being typeset."""

    def _repr_html_(self) -> str:
        look = 'class="mathjax_ignore" style="white-space:pre-wrap"'
        return f"<span {look}>{html.escape(repr(self))}</span>"
