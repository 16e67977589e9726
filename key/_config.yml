# The marking key is a small book of its own, so that the site never holds it. `make key` builds it.
title: Marking key
author: the Slopes and Tails developers
copyright: "2027"

latex:
  use_jupyterbook_latex: false

parse:
  myst_enable_extensions: [attrs_block, dollarmath, smartquotes]

sphinx:
  config:
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_external_toc
      - sphinx-mathjax-offline
      - book.extension.reading
    nb_execution_mode: "off"  # book.execution runs the cells and the inline values
    html_static_path: [../book/static]
    html_css_files: [explorer.css, book.css]
