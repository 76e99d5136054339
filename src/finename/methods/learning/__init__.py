"""Classifiers from people's word. Given labels are *learnt*, and answers *teach* a lesson."""
