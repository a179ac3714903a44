;; What every test guest starts with.
(import "refrain:browser/steps@0.1.0" "[constructor]options" (func $options (result i32)))
(import "refrain:browser/steps@0.1.0" "[method]options.gate" (func $gate (param i32 i32 i32)))
(import "refrain:browser/steps@0.1.0" "[method]options.timeout" (func $timeout (param i32 i32)))
(import "refrain:browser/targets@0.1.0" "[constructor]target" (func $target (param i32 i32 i32 i32 i32) (result i32)))
(import "refrain:browser/secrets@0.1.0" "[constructor]secret" (func $secret (param i32 i32) (result i32)))
(import "refrain:browser/page@0.1.0" "goto" (func $page.goto (param i32 i32 i32 i32)))
(import "refrain:browser/page@0.1.0" "click" (func $page.click (param i32 i32 i32)))
(import "refrain:browser/values@0.1.0" "[static]value.from-number" (func $number (param f64) (result i32)))
(import "refrain:browser/invocation@0.1.0" "param" (func $param (param i32 i32) (result i32)))
(import "refrain:browser/invocation@0.1.0" "output" (func $invocation.output (param i32 i32 i32)))
(import "refrain:browser/invocation@0.1.0" "log" (func $log (param i32 i32)))

(memory (export "memory") 1)
(table $table 1 funcref)
;; Zeroes, which read as `ok`.
(global $success i32 (i32.const 0))
;; Where a call leaves its result.
(global $result i32 (i32.const 64))

;; No guest reads what is put here.
(func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) (i32.const 8192))

;; These two carry on after a failure.
(func $goto (param $url i32) (param $length i32)
  (call $page.goto (local.get $url) (local.get $length) (call $options) (global.get $result)))

(func $click (param $kind i32) (param $kind-length i32) (param $text i32) (param $length i32) (param $how i32)
  (call $page.click
    (call $target (local.get $kind) (local.get $kind-length) (i32.const 1) (local.get $text) (local.get $length))
    (local.get $how)
    (global.get $result)))

(func $output (param $name i32) (param $length i32) (param $value i64)
  (call $invocation.output (local.get $name) (local.get $length) (call $number (f64.convert_i64_u (local.get $value)))))
