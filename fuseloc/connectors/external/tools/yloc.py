from fuseloc.connectors.external.tool import Tool

YLOC = Tool(title="YLoc", classes={})
