"""Localizers whose own files are not read. Their calls come in plain tables, where these names are known."""

from fuseloc.connectors.external.tool import Tool

BUSCA = Tool(title="BUSCA", classes={})
CONLOC = Tool(title="ConLoc", classes={})
FFPRED3 = Tool(title="FFPred3", classes={})
KNOWPRED = Tool(title="KnowPred", classes={})
LOCTREE2 = Tool(title="LocTree2", classes={})
PROLOCALIZER = Tool(title="PROlocalizer", classes={})
SUBCELL = Tool(title="Subcell", classes={})
SUBLOC = Tool(title="SubLoc", classes={})
