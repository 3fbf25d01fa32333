"""From C++ to a network of tasks: clang emits LLVM IR, and a partial evaluator runs it."""
