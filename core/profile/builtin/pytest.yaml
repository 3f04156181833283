description: pytest
programs: [pytest, py.test]
includes: [python3]
