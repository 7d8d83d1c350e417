# Each target sets up what it needs outside this folder: see tools/in-qgis.
DEMO ?= $(HOME)/decaymap-demo

.PHONY: demo test lint zip reference

demo:
	tools/in-qgis python3 tools/demo.py "$(DEMO)"

test:
	tools/in-qgis python3 -m pytest -p no:cacheprovider

lint:
	tools/lint

# The last commit, less what .gitattributes leaves out.
zip:
	mkdir -p dist
	git archive --format=zip --prefix=decaymap/ --output=dist/decaymap.zip HEAD

reference:
	tools/in-qgis python3 tools/reference.py
