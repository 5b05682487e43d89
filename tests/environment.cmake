# CTest reads this, and every test inherits it. Tests churn through plans, and would otherwise
# meet the interpreter in place of the kernels that they are for.
if(NOT DEFINED ENV{WINGBEAT_KERNELS})
  set(ENV{WINGBEAT_KERNELS} compiled)
endif()
