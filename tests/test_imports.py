"""import-linter keeps the packages in rows. This keeps the files within them out of circles."""

from graphlib import TopologicalSorter

import grimp


def test_no_files_of_the_product_import_each_other_in_a_circle():
    graph = grimp.build_graph("dejatap", exclude_type_checking_imports=True, cache_dir=None)
    product = {name for name in graph.modules if not name.startswith("dejatap.sim")}
    imports = {name: graph.find_modules_directly_imported_by(name) for name in product}
    assert product <= set(TopologicalSorter(imports).static_order())
