testthat::test_check("celltaxa")
