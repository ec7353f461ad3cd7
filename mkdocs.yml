site_name: spin-env
strict: true
use_directory_urls: false
exclude_docs: |
  front_pages.py
  __pycache__/
hooks: [docs/front_pages.py]
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn

nav:
  - Home: index.md
  - research.md
  - Guides: [environments.md, agents.md, training.md, evaluation.md, unseen.md, cards.md, balance.md, text.md, table.md]
  - Rules: [duel.md, til-dawn.md]
  - Reference: [figures.md, formats.md, reference.md]
  - Development: [architecture.md, CONTRIBUTING.md, CHANGELOG.md]

theme:
  name: readthedocs
  highlightjs: false # Pygments does it, so the site loads nothing from outside
  navigation_depth: 2
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight: { noclasses: true, pygments_style: friendly }
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            members_order: source
            separate_signature: true
            line_length: 80
            merge_init_into_class: true
            inherited_members: true
            filters: ["!^_"]
