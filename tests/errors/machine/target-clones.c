__attribute__((target_clones("avx2"))) void single(void) {} // warning: single 'target_clones' attribute is ignored
__attribute__((target_clones("avx2", "avx"))) void without(void) {} // error: has no 'default' target
__attribute__((target_clones("default", "avx,default"))) void twice(void) {} // error: several 'default' targets
__attribute__((target_clones("fast", "default"))) void unknown(void) {} // error: argument 'fast' is unknown
__attribute__((target_clones("no-avx", "default"))) void negated(void) {} // error: is not supported
__attribute__((target_clones("arch=k8", "default"))) void untestable(void) {} // error: is not supported
__attribute__((target_clones("avx512er", "default"))) void lacking(void) {} // error: is not supported
