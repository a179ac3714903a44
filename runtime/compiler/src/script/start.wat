;; The `run` of a script: it has QuickJS evaluate the module `refrain:main`.
(module
  (@dylink.0 (mem-info (memory 64 2)))
  (import "env" "memory" (memory 1))
  (import "env" "__memory_base" (global $base i32))
  (import "env" "cabi_realloc" (func $realloc (param i32 i32 i32 i32) (result i32)))
  ;; Takes a prelude, a script, the script's path if it has one, and whether to stop collecting garbage.
  (import "env" "init" (func $init (param i32 i32 i32 i32 i32 i32 i32 i32) (result i32)))
  (import "refrain:browser/errors@0.1.0" "[constructor]error" (func $error (param i32 i32) (result i32)))

  ;; The script. Its `;` serves as the prelude, and its `refrain` as the path.
  (data (global.get $base) "import 'refrain:main';")

  ;; `init` frees its arguments, so each must come from the heap.
  (func $copy (param $offset i32) (param $length i32) (result i32 i32)
    (local $copy i32)
    (local.set $copy (call $realloc (i32.const 0) (i32.const 0) (i32.const 1) (local.get $length)))
    (memory.copy (local.get $copy) (i32.add (global.get $base) (local.get $offset)) (local.get $length))
    (local.get $copy)
    (local.get $length))

  (func (export "run") (result i32)
    (local $result i32)
    (local.set $result
      (call $init
        (call $copy (i32.const 21) (i32.const 1))
        (call $copy (i32.const 0) (i32.const 22))
        (i32.const 1) (call $copy (i32.const 8) (i32.const 7))
        (i32.const 0)))
    ;; Its `result<_, string>` becomes a `result<_, error>` in place.
    (if (i32.load8_u (local.get $result))
      (then
        (i32.store offset=4 (local.get $result)
          (call $error (i32.load offset=4 (local.get $result)) (i32.load offset=8 (local.get $result))))))
    (local.get $result))

  ;; Only a snapshot has state to reset.
  (func (export "reset_adapter_state")))
