"""Is a panel one opinion counted N times?"""
