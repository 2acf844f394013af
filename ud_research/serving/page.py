"""The page to paste text into. It is a plain form, and runs no script."""

from collections.abc import Iterable
from html import escape

from fastapi.responses import HTMLResponse

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'"
# HTML drops the first line break of a textarea, so the text's own must be the second.
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>ud_research</title>
<link rel="icon" href="data:,">
<style>
body {{ font-family: sans-serif; margin: 1.5em }}
textarea {{ box-sizing: border-box; width: 100%; font: inherit; font-size: 1.1em }}
button, select {{ font: inherit }}
[role=alert] {{ color: #b00020 }}
</style>
</head>
<body>
<form method="post" enctype="multipart/form-data">
<p><label for="data">Text. A blank line ends a paragraph.</label></p>
<textarea id="data" name="data" rows="7" dir="auto" required autofocus>
{text}</textarea>
<p>
<label>Model <select name="model">{models}</select></label>
<label><input type="checkbox" name="tokenizer" value="presegmented"{by_line}> One sentence a line</label>
<button>Show trees</button>
<button name="save">Save CoNLL-U</button>
</p>
</form>
{result}
</body>
</html>
"""


def page(models: Iterable[str], form: dict[str, str], trees: str = "", error: str = "") -> HTMLResponse:
    """The form as it was sent. `trees` is HTML, and all else is text."""
    options = (
        f'<option value="{escape(name)}"{" selected" * (name == form.get("model"))}>{escape(name)}</option>'
        for name in models
    )
    content = _PAGE.format(
        text=escape(form.get("data", "")),
        models="".join(options),
        by_line=" checked" * bool(form.get("tokenizer")),
        result=f'<p role="alert">{escape(error)}</p>' if error else trees,
    )
    return HTMLResponse(content, 400 if error else 200, {"Content-Security-Policy": _POLICY})
