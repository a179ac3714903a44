;; What every compiled flow needs besides its own `run`. The compiler copies this module, and finds
;; each function by its export name. Of those, only `cabi_realloc` stays exported.
(module
  (memory 1)

  ;; The heap lies above the flow's constant data. Nothing in it outlives a step.
  (global $heap-start (mut i32) (i32.const 0))
  (global $heap-end (mut i32) (i32.const 0))

  (func (export "start-heap") (param $address i32)
    (global.set $heap-start (local.get $address))
    (global.set $heap-end (local.get $address)))

  (func (export "reset-heap")
    (global.set $heap-end (global.get $heap-start)))

  ;; Every block is aligned to 8 bytes, the most that the canonical ABI asks for.
  (func $allocate (export "allocate") (param $size i32) (result i32)
    (local $block i32) (local $end i64) (local $missing-pages i32)
    (local.set $block (i32.and (i32.add (global.get $heap-end) (i32.const 7)) (i32.const -8)))
    (local.set $end (i64.add (i64.extend_i32_u (local.get $block)) (i64.extend_i32_u (local.get $size))))
    (if (i64.gt_u (local.get $end) (i64.const 0x7fff0000)) (then unreachable))
    (global.set $heap-end (i32.wrap_i64 (local.get $end)))
    (local.set $missing-pages
      (i32.sub (i32.shr_u (i32.add (global.get $heap-end) (i32.const 0xffff)) (i32.const 16)) (memory.size)))
    (if (i32.gt_s (local.get $missing-pages) (i32.const 0))
      (then (if (i32.eq (memory.grow (local.get $missing-pages)) (i32.const -1)) (then unreachable))))
    (local.get $block))

  (func (export "cabi_realloc")
    (param $old i32) (param $old-size i32) (param $alignment i32) (param $size i32) (result i32)
    (local $block i32)
    (local.set $block (call $allocate (local.get $size)))
    (memory.copy (local.get $block) (local.get $old)
      (select (local.get $old-size) (local.get $size) (i32.lt_u (local.get $old-size) (local.get $size))))
    (local.get $block))

  ;; The address and the length of the string that a call left at $address.
  (func (export "load-text") (param $address i32) (result i32 i32)
    (i32.load (local.get $address))
    (i32.load offset=4 (local.get $address)))

  ;; Leaves a `result` that is this error at $address, and gives that back.
  (func (export "put-error") (param $address i32) (param $error i32) (result i32)
    (i32.store8 (local.get $address) (i32.const 1))
    (i32.store offset=4 (local.get $address) (local.get $error))
    (local.get $address))

  ;; These three hand the list back, so that it can stay on the stack while it is filled.
  (func (export "put-handle") (param $list i32) (param $handle i32) (param $index i32) (result i32)
    (i32.store (i32.add (local.get $list) (i32.shl (local.get $index) (i32.const 2))) (local.get $handle))
    (local.get $list))

  (func (export "put-text") (param $list i32) (param $text i32) (param $length i32) (param $index i32) (result i32)
    (local $item i32)
    (local.set $item (i32.add (local.get $list) (i32.shl (local.get $index) (i32.const 3))))
    (i32.store (local.get $item) (local.get $text))
    (i32.store offset=4 (local.get $item) (local.get $length))
    (local.get $list))

  (func (export "put-field") (param $list i32) (param $key i32) (param $length i32) (param $handle i32) (param $index i32) (result i32)
    (local $item i32)
    (local.set $item (i32.add (local.get $list) (i32.mul (local.get $index) (i32.const 12))))
    (i32.store (local.get $item) (local.get $key))
    (i32.store offset=4 (local.get $item) (local.get $length))
    (i32.store offset=8 (local.get $item) (local.get $handle))
    (local.get $list)))
