title: lossbounds
author: the lossbounds contributors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", _build, build, grades, my-notebooks, private, src, tests, README.md, CHANGELOG.md]

# The site shows the saved outputs, which are the ones that nbval checks.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  favicon: book/_static/favicon.svg

bibtex_bibfiles: [book/reference/references.bib]

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: lossbounds.tex

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.viewcode
    - sphinx_proof
    - sphinx_exercise
    - sphinx-mathjax-offline
  local_extensions:
    book._tools.site.document_numbers: .
    book._tools.site.derived_material: .
    book._tools.site.live_cells: .
    book._tools.site.search_and_previews: .
    book._tools.site.page_controls: .
    book._tools.site.api_page: .
    book._tools.site.proof_index: .
    book._tools.site.syllabus_page: .
    book._tools.site.publishing: .
    book._tools.site.rebuilding: .
    book._tools.site.pdf_layout: .
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    bibtex_reference_style: author_year
    # The copy button takes an example's code, without its prompts and its output.
    copybutton_prompt_is_regexp: true
    copybutton_prompt_text: '>>> |\.\.\.(?: |$)'
    default_role: code
    html_domain_indices: [py-modindex]
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_context: {default_mode: auto}
    html_title: lossbounds
    html_theme_options:
      navbar_persistent: []  # otherwise the phone menu is dead and the search box doubled
      home_page_in_toc: true
    latex_domain_indices: false
    latex_toplevel_sectioning: chapter
    latex_elements:
      papersize: a4paper
      extraclassoptions: openany,oneside
      printindex: ""
      figure_align: H
      # The bibliography page has its heading already.
      preamble: >-
        \renewenvironment{sphinxthebibliography}[1]
        {\renewcommand{\chapter}[2]{}\begin{thebibliography}{#1}}{\end{thebibliography}}
      tableofcontents: >-
        \renewcommand{\contentsname}{Contents}\sphinxtableofcontents
        \setcounter{secnumdepth}{-1}\chapter{From record to guarantee}
    mathjax3_config:
      options:
        menuOptions: {settings: {inTabOrder: false}}  # book.js adds the formulas that scroll
    napoleon_use_param: false
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_render_markdown_format: myst
    suppress_warnings: [mystnb.unknown_mime_type]
    togglebutton_open_on_print: false
