# Each target sets up what it needs outside this folder: see tools/in-qgis and tools/in-windows.
DEMO ?= $(HOME)/decaymap-demo

.PHONY: demo test test-windows lint zip reference messages

demo:
	tools/in-qgis python3 tools/demo.py "$(DEMO)"

test:
	tools/in-qgis python3 -m pytest -p no:cacheprovider

# The tests that need no QGIS, on Windows's Python under Wine.
test-windows:
	tools/in-windows -m pytest -p no:cacheprovider tests/core

lint:
	tools/lint

# The last commit, less what .gitattributes leaves out.
zip:
	mkdir -p dist
	git archive --format=zip --prefix=decaymap/ --output=dist/decaymap.zip HEAD

reference:
	tools/in-qgis python3 tools/reference.py

# Bring i18n/*.po up to date, and list what is left to translate in build/messages/.
messages:
	python3 -B tools/translations.py
