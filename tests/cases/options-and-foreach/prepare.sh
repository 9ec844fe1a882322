#!/bin/sh
# Other targets must find it through the public includes of base.
mv check.h base/include/
