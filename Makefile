# Each target sets up what it needs outside this folder: see tools/in-qgis.
DEMO ?= $(HOME)/decaymap-demo

.PHONY: demo test lint

demo:
	tools/in-qgis python3 tools/demo.py "$(DEMO)"

test:
	tools/in-qgis python3 -m pytest -p no:cacheprovider

lint:
	tools/lint
