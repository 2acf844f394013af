"""UDPipe's REST interface, and a page to paste text into."""
