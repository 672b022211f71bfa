site_name: mlwidgets
site_description: Jupyter widgets that turn a table into a live scikit-learn model in one line.
strict: true
use_directory_urls: false

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.footer]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: white
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: black

hooks: [scripts/live_pages.py]
extra_css: [live.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: table
            extensions: [scripts/trait_docs.py]
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Getting started: index.md
  - Tasks:
      - Classify: classify.md
      - Predict a number: predict-a-number.md
      - Cluster: cluster.md
      - Compare models: compare.md
      - Advice: advice.md
      - Find the best model: auto.md
      - Metrics, costs and thresholds: metrics.md
      - Predictions and reasons: predictions.md
      - Draw your own points: sandbox.md
  - Data:
      - Your data: your-data.md
      - Columns: columns.md
      - Files: files.md
      - Splits and leaks: splits.md
      - Notes and diagnostics: notes.md
      - Where it fails: weak-spots.md
      - Wide tables: wide-tables.md
      - Large data: large-data.md
  - Models:
      - Any estimator: any-estimator.md
      - Your own algorithm: own-algorithm.md
  - Notebooks:
      - Magics: magics.md
      - Saving your tuning: saving.md
      - Front ends and sharing: notebooks.md
      - Reports and lessons: report.md
  - Look-up:
      - Reference: reference.md
      - Performance: performance.md
      - Troubleshooting: troubleshooting.md
      - Architecture: architecture.md
