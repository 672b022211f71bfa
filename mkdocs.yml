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
  - Bring a table:
      - Your data: your-data.md
      - Columns: columns.md
      - Files: files.md
      - Large and wide tables: large-data.md
  - Build a model:
      - Classify: classify.md
      - Predict a number: predict-a-number.md
      - A model that you can read: additive.md
      - Forecast: forecast.md
      - Cluster: cluster.md
      - Any estimator: any-estimator.md
  - Improve it:
      - Advice: advice.md
      - Compare models, or search: compare.md
      - Metrics, costs and weights: metrics.md
  - Defend it:
      - Splits and leaks: splits.md
      - Notes and diagnostics: notes.md
      - Predictions and reasons: predictions.md
  - Deliver it:
      - Deliver a model: deliver.md
      - Reports and lessons: report.md
      - Saving your tuning: saving.md
  - Teach:
      - Front ends and layouts: notebooks.md
      - Magics: magics.md
      - Draw your own points: sandbox.md
      - Your own algorithm: own-algorithm.md
  - Look up:
      - Reference: reference.md
      - Performance: performance.md
      - Troubleshooting: troubleshooting.md
      - Architecture: architecture.md
