site_name: moot
site_description: Count opinions, not agents.
use_directory_urls: false
theme:
  name: material
  font: false
  palette: {primary: white, accent: blue}
  features: [navigation.sections, content.code.copy]
markdown_extensions:
  - tables
  - pymdownx.superfences
  - toc: {permalink: true}
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [scripts/fence_examples.py]
            show_source: false
            show_bases: false
            show_root_heading: true
            heading_level: 3
            members_order: source
            separate_signature: true
            docstring_options: {warnings: false}
nav:
  - index.md
  - Tutorial: tutorial.md
  - Recipes:
      - Review a pull request: pull-requests.md
      - Pick among programs: pick-a-program.md
      - Guard tool calls: guard-tool-calls.md
      - Check a retrieval answer: check-an-answer.md
      - Cut a panel's cost: cut-cost.md
      - Put a panel behind an app: proxy.md
      - Move from another tool: migrating.md
  - Reference:
      - Votes:
          - scoring.md
          - reading.md
          - sdk-replies.md
          - kinds.md
          - work.md
          - points.md
          - records.md
          - lists.md
          - ratings.md
          - gates.md
          - verify.md
          - judge.md
      - Learning:
          - profiles.md
          - certificates.md
          - console.md
          - audit.md
          - audit-choices.md
      - Asking agents:
          - live-panels.md
          - panel-files.md
          - voting-node.md
          - deliberate.md
          - converge.md
      - Running it:
          - install.md
          - cli.md
          - files.md
          - scale.md
          - server.md
          - mcp.md
          - watching.md
          - models.md
          - chat-models.md
      - Python API: api.md
  - Explanation:
      - glossary.md
      - limits.md
      - measurements.md
      - architecture.md
